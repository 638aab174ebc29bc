plugins { id("org.graalvm.buildtools.native") }
graalvmNative.binaries.all {
    names.forEach { name -> buildArgs.add("--initialize-at-run-time=$name") }
}
