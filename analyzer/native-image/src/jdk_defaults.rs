//! GraalVM's built-in entries for the JDK classes that other code can reference.

use clinit_project::{EntryOrigin, GraalVmVersion, InitEntry, RequestedInitKind};

pub const JDK_ORIGIN: EntryOrigin = EntryOrigin::Framework("GraalVM");

const BUILD_TIME: &str = "java.io java.lang java.math java.net java.nio java.security java.text java.time java.util \
    javax.annotation.processing javax.crypto javax.lang.model javax.management javax.naming javax.net javax.tools javax.xml \
    javax.security.auth javax.security.cert javax.security.sasl jdk.internal jdk.jfr jdk.net jdk.nio jdk.vm.ci jdk.xml \
    sun.invoke sun.launcher sun.management sun.misc sun.net sun.nio sun.reflect sun.text sun.util sun.security \
    com.sun.security com.sun.crypto.provider com.sun.jndi com.sun.management com.sun.org.apache com.sun.xml \
    java.awt.font.TextAttribute java.awt.font.NumericShaper";

/// Initialized again at run time before GraalVM 23, and run-time classes since.
const RERUN: &str = "java.io.RandomAccessFile java.io.Console java.io.FilePermission java.net.InetAddress \
    java.net.NetworkInterface java.net.DatagramPacket javax.net.ssl.SSLContext java.util.zip.Inflater java.util.zip.Deflater \
    java.util.zip.CRC32 java.util.zip.Adler32 java.util.concurrent.SubmissionPublisher jdk.net.ExtendedSocketOptions \
    java.lang.ProcessHandleImpl java.util.prefs.FileSystemPreferences sun.nio.ch.FileChannelImpl";

/// Each with the first version that has it.
const RUN_TIME: [(GraalVmVersion, &str); 3] = [
    (GraalVmVersion::V17, "jdk.internal.net.http jdk.internal.vm.Continuation"),
    (GraalVmVersion::V21, "sun.net.httpserver.simpleserver"),
    (GraalVmVersion::V25, "jdk.internal.jimage sun.nio.ch.NioSocketImpl sun.security.ssl.SSLSocketFactoryImpl"),
];

/// What each value of `--future-defaults` moves to run time.
const FUTURE: [(&str, &str); 3] = [
    ("run-time-initialize-resource-bundles", "java.text.BreakIterator"),
    ("run-time-initialize-security-providers", "java.security.Security sun.security.jca.Providers"),
    ("run-time-initialize-file-system-providers", "java.nio.file.spi java.nio.file.FileSystems sun.nio.fs"),
];

pub fn list_jdk_entries(version: GraalVmVersion, future_defaults: &[String]) -> Vec<InitEntry> {
    let rerun = if version >= GraalVmVersion::V25 { RequestedInitKind::RunTime } else { RequestedInitKind::Rerun };
    let by_version = RUN_TIME.iter().filter(|(first, _)| *first <= version).map(|group| group.1);
    let is_enabled =
        |value: &str| version >= GraalVmVersion::V25 && future_defaults.iter().any(|enabled| enabled == value);
    let future = FUTURE.iter().filter(|(value, _)| is_enabled(value)).map(|group| group.1);
    let run_time = by_version.chain(future).map(|names| (names, RequestedInitKind::RunTime));
    let groups = [(BUILD_TIME, RequestedInitKind::BuildTime), (RERUN, rerun)].into_iter().chain(run_time);
    let to_entries = |(names, time): (&'static str, _)| {
        names.split(' ').map(move |name| InitEntry::new(name, time, JDK_ORIGIN, None))
    };
    groups.flat_map(to_entries).collect()
}
