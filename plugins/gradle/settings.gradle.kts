rootProject.name = "clinit-lint-gradle-plugin"
