plugins { alias(libs.plugins.graal.native) apply false }
