package shop;

import lombok.Builder;

public class Tickets {
    @Builder(builderMethodName = "create", buildMethodName = "issue", setterPrefix = "with")
    static Object createTicket(Object code) {
        return new Object[] {code};
    }
}
