package shop;

import org.immutables.value.Value;

@Value.Immutable
@Value.Style(typeImmutable = "*", init = "set*")
public interface AbstractTicket {
    Object code();

    class Builder extends Ticket.Builder {}
}
