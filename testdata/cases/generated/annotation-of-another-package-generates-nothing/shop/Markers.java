package shop;

public interface Markers {
    @interface UtilityClass {}
}
