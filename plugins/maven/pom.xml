<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.clinitlint</groupId>
  <artifactId>clinit-lint-maven-plugin</artifactId>
  <version>0.1.0</version>
  <packaging>maven-plugin</packaging>
  <description>Finds class initialization deadlocks and GraalVM Native Image hazards</description>
  <licenses>
    <license><name>MIT</name></license>
    <license><name>Apache-2.0</name></license>
  </licenses>
  <prerequisites>
    <maven>3.9.0</maven>
  </prerequisites>

  <properties>
    <!-- Users of GraalVM for JDK 17 run their builds on it. -->
    <maven.compiler.release>17</maven.compiler.release>
    <plugin-tools.version>3.16.0</plugin-tools.version>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.maven</groupId>
      <artifactId>maven-core</artifactId>
      <version>3.10.3</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.maven.plugin-tools</groupId>
      <artifactId>maven-plugin-annotations</artifactId>
      <version>${plugin-tools.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <compileSourceRoots>
            <root>${project.basedir}/src/main/java</root>
            <root>${project.basedir}/../common/src/main/java</root>
          </compileSourceRoots>
          <compilerArgs><arg>-Xlint:all</arg></compilerArgs>
          <failOnWarning>true</failOnWarning>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-plugin-plugin</artifactId>
        <version>${plugin-tools.version}</version>
        <configuration>
          <goalPrefix>clinit-lint</goalPrefix>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
