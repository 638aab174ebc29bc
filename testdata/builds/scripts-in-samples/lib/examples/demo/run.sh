native-image --initialize-at-build-time Demo
