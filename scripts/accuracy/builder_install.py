"""Installs GraalVM's native-image builder from Maven Central, so that its analysis phase runs on a stock JDK 25."""

import hashlib
import os
import re
import subprocess
import tempfile
from pathlib import Path

from corpus import CORPUS_DIRECTORY

VERSION = "25.0.2"
CACHE = CORPUS_DIRECTORY / f"builder-{VERSION}"
POM = """<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>a</artifactId><version>1</version>
<dependencies>{}</dependencies></project>"""
DEPENDENCY = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
# The builder's progress report needs a native library that Maven Central lacks, for two values that do not matter here.
REPORTER = """package com.oracle.svm.hosted; public class ProgressReporterCHelper {
    static final int DEFAULT_CHARACTERS_PER_LINE = 80, MAX_CHARACTERS_PER_LINE = 120;
    static int getTerminalWindowColumnsClamped() { return 120; } static long getPeakRSS() { return -1; } }"""
JVM_OPTIONS = f"""-XX:+UnlockExperimentalVMOptions -XX:+EnableJVMCI -XX:-UseJVMCICompiler -XX:+UseParallelGC -Xss10m
    -XX:TieredStopAtLevel=1 -XX:GCTimeRatio=9 -Xshare:off -Djava.awt.headless=true -Dorg.graalvm.version={VERSION}
    -Dorg.graalvm.nativeimage.imagecode=buildtime -Dcom.oracle.graalvm.isaot=true --add-modules=ALL-DEFAULT
    -Djava.system.class.loader=com.oracle.svm.hosted.NativeImageSystemClassLoader
    -Djdk.internal.lambda.disableEagerInitialization=true -Djava.lang.invoke.MethodHandle.DONT_INLINE_THRESHOLD=-1
    -Djava.lang.invoke.MethodHandle.PROFILE_GWT=false"""
BUILDER_MODULES = ["builder", "pointsto", "base", "objectfile", "configure"]
EXPORTED_MODULES = ["java.base", "jdk.internal.vm.ci", "java.management", "jdk.management", "jdk.jfr"]


def run_tool(*command: str | Path, cwd: Path | None = None) -> str:
    """Returns the standard output of `command`, or exits with its output if it fails."""
    run = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if run.returncode:
        raise SystemExit(f"{command[0]} exited with status {run.returncode}: {(run.stderr + run.stdout)[-2000:]}")
    return run.stdout


def resolve_classpath(coordinates: list[str]) -> list[Path]:
    """Returns the jars of `coordinates` and their dependencies, in Maven's order."""
    cached = CACHE / "classpaths" / hashlib.sha256(" ".join(coordinates).encode()).hexdigest()
    if not cached.exists():
        cached.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            dependencies = "".join(DEPENDENCY.format(*item.split(":")) for item in coordinates)
            Path(scratch, "pom.xml").write_text(POM.format(dependencies))
            run_tool("mvn", "-q", "-B", "dependency:build-classpath", f"-Dmdep.outputFile={cached}", cwd=Path(scratch))
    return [Path(jar) for jar in cached.read_text().strip().split(os.pathsep) if jar]


def join_classpath(entries: list[Path]) -> str:
    return os.pathsep.join(map(str, entries))


def write_headers(directory: Path, jars: str) -> None:
    """Maven Central lacks the builder's C headers. Analysis needs only the names, which its Java mirrors have."""

    def format_struct(mirror: str, pattern: str, field_type: str, name: str) -> str:
        listing = run_tool("javap", "-v", "-p", "-cp", jars, f"com.oracle.svm.core.{mirror}")
        fields = "".join(f"{field_type} {field};" for field in re.findall(pattern, listing))
        return f"typedef struct {{ {fields} }} {name};\n"

    directory.mkdir(exist_ok=True)
    for machine in ("AMD64", "AArch64", "RISCV64"):
        mirror = f"{machine.lower()}.{machine}LibCHelper$CPUFeatures"
        text = format_struct(mirror, r"abstract boolean (\w+)", "char", "CPUFeatures")
        (directory / f"{machine.lower()}cpufeatures.h").write_text(text)
    text = format_struct("c.locale.LocaleCHelper$LocaleProps", r' {10}value="(\w+)"', "char *", "svm_locale_props_t")
    states = "enum { SVM_LOCALE_INITIALIZATION_SUCCEEDED, SVM_LOCALE_INITIALIZATION_OUT_OF_MEMORY };\n"
    (directory / "svm_locale.h").write_text(text + states)


def install_builder() -> list[str]:
    """Fills the cache on first use, and returns the JVM arguments that start the builder."""
    jars = resolve_classpath([f"org.graalvm.nativeimage:svm:{VERSION}"])
    compiler = next(jar for jar in jars if jar.name.startswith("compiler-"))
    modules = join_classpath([jar for jar in jars if jar != compiler])
    exports = CACHE / "exports.txt"
    if not exports.exists():
        write_headers(CACHE / "include", modules)
        (CACHE / "ProgressReporterCHelper.java").write_text(REPORTER)
        run_tool("javac", "-d", "patch", "ProgressReporterCHelper.java", cwd=CACHE)
        readers = ",".join(["jdk.graal.compiler", *(f"org.graalvm.nativeimage.{name}" for name in BUILDER_MODULES)])
        lines = [
            f"--add-exports={module}/{package}={readers}"
            for module in EXPORTED_MODULES
            for package in re.findall(r"(?m)^(?:qualified exports|contains) (\S+)", run_tool("java", "-d", module))
        ]
        exports.write_text("\n".join(lines))
    return [
        *JVM_OPTIONS.split(),
        *(f"@{exports}", f"--upgrade-module-path={compiler}", f"--module-path={modules}"),
        f"--patch-module=org.graalvm.nativeimage.builder={CACHE / 'patch'}",
        *("-m", "org.graalvm.nativeimage.builder/com.oracle.svm.hosted.NativeImageGeneratorRunner"),
    ]
