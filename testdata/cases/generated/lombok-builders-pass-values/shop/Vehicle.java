package shop;

import lombok.experimental.SuperBuilder;

@SuperBuilder
public abstract class Vehicle {
    private final Object engine;
}
