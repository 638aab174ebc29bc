plugins {
    application
    id("shop.image")
}
dependencies {
    implementation(projects.sharedCode)
    testImplementation(project(":tool"))
}
