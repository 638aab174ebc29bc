package shop;

import lombok.With;

public record Point(int x, @With Object source) {}
