<!-- Runs the formatter and the linter on the sources of both plugins: `mvn spotless:check pmd:check`, or `mvn spotless:apply`. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.clinitlint</groupId>
  <artifactId>clinit-lint-java-checks</artifactId>
  <version>0</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <build>
    <plugins>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.12.0</version>
        <configuration>
          <java>
            <includes><include>*/src/main/java/**/*.java</include></includes>
            <palantirJavaFormat><version>2.103.0</version></palantirJavaFormat>
          </java>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-pmd-plugin</artifactId>
        <version>3.28.0</version>
        <configuration>
          <compileSourceRoots>
            <root>${project.basedir}/common/src/main/java</root>
            <root>${project.basedir}/gradle/src/main/java</root>
            <root>${project.basedir}/maven/src/main/java</root>
          </compileSourceRoots>
          <linkXRef>false</linkXRef>
          <printFailingErrors>true</printFailingErrors>
          <targetJdk>17</targetJdk>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
