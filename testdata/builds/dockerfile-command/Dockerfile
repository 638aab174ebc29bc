FROM example/native-image:25
RUN gu install native-image && native-image --version
RUN native-image -jar $JAR \
    # the parser tables
    '--initialize-at-build-time=a.Tables$Rows' -o app
