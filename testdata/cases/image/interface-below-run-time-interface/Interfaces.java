import java.util.Random;

interface WithDefault {
    default void act() {}
}

interface Plain {}

interface Late extends WithDefault {
    Random SOURCE = new Random();
}

interface Early extends Plain {
    Random SOURCE = new Random();
}
