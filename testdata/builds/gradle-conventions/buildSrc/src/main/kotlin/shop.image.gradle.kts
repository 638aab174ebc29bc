plugins { id("org.graalvm.buildtools.native") }
graalvmNative {
    binaries.configureEach { buildArgs.add("--initialize-at-build-time=shop.Common") }
}
