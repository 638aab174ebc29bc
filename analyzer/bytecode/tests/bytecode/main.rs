//! The class-file front end, on javac's output for the sources in `java/`.

mod classpath;
mod corruption;
mod declarations;
mod jars;
mod lowering;
mod support;
