package shop;

@lombok.Value(staticConstructor = "of")
@lombok.With
public class Pair<L> {
    L left;
    Object right;
    int size = 2;
}
