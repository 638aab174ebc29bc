package com.acme.jodaapp;

import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;
import org.joda.time.format.DateTimeFormat;
import org.joda.time.format.DateTimeFormatter;

public class Main {
    private static final DateTimeZone ZONE = DateTimeZone.forID("Europe/Paris");
    private static final DateTimeFormatter FORMAT = DateTimeFormat.forPattern("yyyy-MM-dd HH:mm").withZone(ZONE);

    public static void main(String[] args) {
        System.out.println(FORMAT.print(DateTime.parse(args[0])));
    }
}
