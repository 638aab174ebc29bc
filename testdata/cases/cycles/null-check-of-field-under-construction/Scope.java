public class Scope {
    static final Scope ROOT = new Scope();
    final int depth;
    Scope() {
        depth = ROOT == null ? 0 : ROOT.depth + 1;
    }
}
