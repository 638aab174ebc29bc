package dev.clinitlint.maven;

import dev.clinitlint.common.LintOptions.Goal;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Mojo;

/** Writes the current findings to the baseline, so that the check goal fails only on new ones. */
@Mojo(name = "baseline", aggregator = true, threadSafe = true)
public final class BaselineMojo extends AbstractLintMojo {
    @Override
    public void execute() throws MojoExecutionException, MojoFailureException {
        lintReactor(Goal.BASELINE);
    }
}
