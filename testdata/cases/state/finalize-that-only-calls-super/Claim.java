public class Claim {
    protected void finalize() throws Throwable {
        super.finalize();
    }
    void finalize(int code) {
        System.out.println(code);
    }
}
