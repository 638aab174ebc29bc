plugins { id("org.graalvm.buildtools.native") }
graalvmNative.binaries.named("main") {
    if (eager) {
        buildArgs.add("--initialize-at-build-time=a")
    }
}
