plugins {
    `java-gradle-plugin`
    `maven-publish`
}

group = "dev.clinitlint"
description = "Finds class initialization deadlocks and GraalVM Native Image hazards"

sourceSets.main { java.srcDir("../common/src/main/java") }

tasks.compileJava {
    // Users of GraalVM for JDK 17 run their builds on it.
    options.release = 17
    options.encoding = "UTF-8"
    options.compilerArgs.addAll(listOf("-Xlint:all", "-Werror"))
}

tasks.jar { manifest.attributes("Implementation-Version" to version) }

gradlePlugin.plugins.register("clinitLint") {
    id = "dev.clinitlint"
    implementationClass = "dev.clinitlint.gradle.ClinitLintPlugin"
}
