"""What the `native-image` launcher does: collects the options of a class path, and translates them for the builder."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

METADATA_OPTIONS = {
    "reachability-metadata.json": "ReachabilityMetadataResources",
    "jni-config.json": "JNIConfigurationResources",
    "reflect-config.json": "ReflectionConfigurationResources",
    "resource-config.json": "ResourceConfigurationResources",
    "proxy-config.json": "DynamicProxyConfigurationResources",
    "serialization-config.json": "SerializationConfigurationResources",
    "serialization-deny-config.json": "SerializationDenyConfigurationResources",
    "predefined-classes-config.json": "PredefinedClassesConfigurationResources",
}
INITIALIZATION_OPTIONS = {
    "--initialize-at-build-time": "build_time",
    "--initialize-at-run-time": "run_time",
    "--delay-class-initialization-to-runtime": "run_time",
    "--rerun-class-initialization-at-runtime": "run_time",
}
HOSTED_OPTIONS = {
    "--features": "Features={}",
    "--enable-http": "EnableURLProtocols=http",
    "--enable-https": "EnableURLProtocols=https",
    "--enable-url-protocols": "EnableURLProtocols={}",
    "--link-at-build-time": "LinkAtBuildTime={}",
    "--exact-reachability-metadata": "ThrowMissingRegistrationErrors={}",
    "--trace-object-instantiation": "TraceObjectInstantiation={}",
    "--future-defaults": "FutureDefaults={}",
    "--enable-native-access": "EnableNativeAccess={}",
    "--add-exports": "AddExports={}",
    "--add-opens": "AddOpens={}",
    "--parallelism": "NumberOfThreads={}",
}
# These restate a default of this version or of this tool, or only affect the compiled code.
IGNORED_OPTIONS = re.compile(
    r"--(no-fallback|strict-image-heap|allow-incomplete-classpath|install-exit-handlers|verbose"
    r"|report-unsupported-elements-at-runtime|enable-all-security-services)|-O.|-march"
)


def read_resources(entry: Path) -> Iterator[tuple[str, str, bytes]]:
    """Yields the name, URI and content of each file below META-INF/native-image."""
    if entry.is_dir():
        for file in sorted(filter(Path.is_file, entry.glob("META-INF/native-image/**/*"))):
            yield file.relative_to(entry).as_posix(), file.as_uri(), file.read_bytes()
    else:
        with zipfile.ZipFile(entry) as jar:
            for name in sorted(name for name in jar.namelist() if name.startswith("META-INF/native-image/")):
                yield name, f"jar:{entry.as_uri()}!/{name}", jar.read(name)


def parse_properties(text: str) -> dict[str, str]:
    """As java.util.Properties: a comment cannot be continued, and a continuation line is never a comment."""
    text = re.sub(r"\r\n?", "\n", text)
    lines = re.findall(r"(?m)^[ \t]*(?:[#!].*|([^\s=:]+)[ \t]*[=:]?((?:\\[\s\S]|[^\\\n])*))", text)
    return {key: re.sub(r"\\(?:\n[ \t]*|(.))", r"\1", value) for key, value in lines if key}


def collect_options(classpath: list[Path], arguments: list[str]) -> Iterator[tuple[str, str]]:
    """Yields each option and its origin: first those of the class path, then those of the command line."""
    exclusions, own, remaining = [], [], iter(arguments)
    for argument in remaining:
        if argument == "--exclude-config":
            exclusions.append((next(remaining, ""), next(remaining, "")))
        else:
            own += Path(argument[1:]).read_text().split() if argument.startswith("@") else [argument]
    for entry in classpath:
        for name, uri, content in read_resources(entry):
            directory, _, file = name.rpartition("/")
            if any(re.search(jar, str(entry)) and re.search(resource, f"/{name}") for jar, resource in exclusions):
                continue
            if file in METADATA_OPTIONS:
                yield f"-H:{METADATA_OPTIONS[file]}={name}", uri
            elif file == "native-image.properties":
                properties = parse_properties(content.decode("latin-1"))
                options = [f"-J{word}" for word in properties.get("JavaArgs", "").split()]
                options += properties.get("Args", "").split()
                yield from ((option.replace("${.}", directory), uri) for option in options)
    yield from ((option, "user") for option in own)


def translate_option(option: str, origin: str) -> tuple[list[str], list[str]]:
    """Returns the JVM's and the builder's arguments for one option, as the launcher passes them."""
    name, separator, value = option.partition("=")
    if option.startswith("-J"):
        return [option[2:]], []
    if option.startswith("-D"):
        return [option], []
    if name in INITIALIZATION_OPTIONS:
        entries = ",".join(f"{entry}:{INITIALIZATION_OPTIONS[name]}" for entry in value.rstrip(",").split(","))
        return [], [f"-H:ClassInitialization@{origin}+api={entries}"]
    if name in HOSTED_OPTIONS:
        return [], ["-H:" + HOSTED_OPTIONS[name].replace("=", f"@{origin}+api=").format(value)]
    if option.startswith(("-H:", "-R:")):
        return [], [f"{name}@{origin}{separator}{value}"]
    if IGNORED_OPTIONS.fullmatch(name):
        return [], []
    raise SystemExit(f"cannot translate the option {option}, from {origin}")
