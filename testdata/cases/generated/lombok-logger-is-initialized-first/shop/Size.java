package shop;

import lombok.extern.slf4j.Slf4j;

@Slf4j
public enum Size {
    SMALL;

    Size() {
        announce();
    }

    private static void announce() {
        log.debug("created");
    }
}
