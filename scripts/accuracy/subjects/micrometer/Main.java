package com.acme.micrometerapp;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;

public class Main {
    private static final MeterRegistry REGISTRY = new SimpleMeterRegistry();
    private static final Counter REQUESTS = REGISTRY.counter("requests");

    public static void main(String[] args) {
        REGISTRY.timer("latency").record(() -> REQUESTS.increment(args.length));
        System.out.println(REQUESTS.count());
    }
}
