package dev.clinitlint.maven;

import dev.clinitlint.common.LintOptions.Goal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.project.MavenProject;

/** Fails the build on class initialization hazards. The reactor is analyzed once, when its last module runs the goal. */
@Mojo(name = "check", defaultPhase = LifecyclePhase.VERIFY, threadSafe = true)
public final class CheckMojo extends AbstractLintMojo {
    @Override
    public void execute() throws MojoExecutionException, MojoFailureException {
        List<MavenProject> participants =
                session.getProjects().stream().filter(this::runsThisExecution).toList();
        var linted = new ArrayList<MavenProject>();
        var skipped = new ArrayList<MavenProject>();
        // Modules may have different class loaders and threads, so the state is JDK types under the session's lock.
        synchronized (session.getRequest()) {
            getContext(project).put(execution.getExecutionId(), skip);
            for (MavenProject participant : participants) {
                if (!(getContext(participant).get(execution.getExecutionId()) instanceof Boolean isSkipped)) {
                    getLog().info("Deferred until " + participant.getArtifactId() + " reaches this goal");
                    return;
                }
                (isSkipped ? skipped : linted).add(participant);
            }
        }
        if (!linted.isEmpty()) {
            lintModules(Goal.CHECK, linted, skipped);
        }
    }

    private Map<String, Object> getContext(MavenProject module) {
        return session.getPluginContext(execution.getMojoDescriptor().getPluginDescriptor(), module);
    }

    private boolean runsThisExecution(MavenProject module) {
        if (execution.getSource() == MojoExecution.Source.CLI || module.equals(project)) {
            return true;
        }
        PluginExecution own = findExecution(project);
        PluginExecution other = findExecution(module);
        return other != null
                && other.getGoals().contains(execution.getGoal())
                && getPhase(other).equals(getPhase(own));
    }

    private PluginExecution findExecution(MavenProject module) {
        Plugin plugin = module.getPlugin(execution.getPlugin().getKey());
        return plugin == null ? null : plugin.getExecutionsAsMap().get(execution.getExecutionId());
    }

    private String getPhase(PluginExecution binding) {
        return binding.getPhase() == null ? execution.getMojoDescriptor().getPhase() : binding.getPhase();
    }
}
