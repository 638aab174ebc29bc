plugins {
    `java-library`
    alias(libs.plugins.graal.native)
}
