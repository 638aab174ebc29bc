package shop;

public class TipTest {
    public Object tip = new FlatTip();
}
