package shop;

import lombok.Getter;
import lombok.experimental.SuperBuilder;

@SuperBuilder
public class Car extends Vehicle {
    @Getter private final Object wheels;
}
