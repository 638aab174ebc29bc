"$JAVA_HOME/bin/native-image" "$@" Two
