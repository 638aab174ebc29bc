include("app", ":shared-code", "tool")
project(":tool").projectDir = file("extras/tool")
