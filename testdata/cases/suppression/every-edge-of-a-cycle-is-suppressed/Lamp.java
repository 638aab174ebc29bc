public abstract class Lamp {
    @SuppressWarnings("clinit:init-deadlock")
    public static final Lamp WORK_LIGHT = new Flood();

    @SuppressWarnings("clinit:init-deadlock")
    public static final Lamp FOLLOW = new Spot();
}

class Flood extends Lamp {}

class Spot extends Lamp {}
