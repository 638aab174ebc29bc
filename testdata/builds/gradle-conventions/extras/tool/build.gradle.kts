plugins { alias(libs.plugins.graal.native) }
val names: List<String> = listOf("tool.A\$B", "tool.C")
graalvmNative {
    binaries {
        val main by getting {
            buildArgs.add("--initialize-at-build-time=${names.joinToString(",")}")
        }
    }
}
