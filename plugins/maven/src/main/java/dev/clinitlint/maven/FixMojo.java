package dev.clinitlint.maven;

import dev.clinitlint.common.LintOptions.Goal;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Mojo;

/** Applies the available fixes to the sources and build files, and prints the remaining findings. */
@Mojo(name = "fix", aggregator = true, threadSafe = true)
public final class FixMojo extends AbstractLintMojo {
    @Override
    public void execute() throws MojoExecutionException, MojoFailureException {
        lintReactor(Goal.FIX);
    }
}
