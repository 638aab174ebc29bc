public abstract class Codec {
    static final Codec DEFAULT = Plain.create();
}

final class Plain extends Codec {
    private Plain() {}
    static Plain create() {
        return new Plain();
    }
}
