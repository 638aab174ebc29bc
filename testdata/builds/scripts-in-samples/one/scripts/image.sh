native-image --initialize-at-build-time=One `# a comment` One
