package sh\u006fp;

public class Pr\uu0069ce {
    public st\u0061tic final Price \ud835\udc65 = cr\u0065ate()\u003b

    static Price create() {
        return new app.Discount();
    }
}
