<!-- Registers the core extension. Older Maven releases cannot scan Java 17 class files for annotations. -->
<component-set>
  <components>
    <component>
      <role>org.apache.maven.AbstractMavenLifecycleParticipant</role>
      <role-hint>clinit-lint</role-hint>
      <implementation>dev.clinitlint.maven.model.ModelExtension</implementation>
    </component>
  </components>
</component-set>
