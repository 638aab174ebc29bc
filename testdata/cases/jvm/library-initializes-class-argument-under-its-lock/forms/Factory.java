package forms;

public class Factory {
    public static synchronized Object create(Class<?> type) throws Exception {
        return type.getConstructor().newInstance();
    }
}
