<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.l1l2</groupId>
    <artifactId>l1l2</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>l1l2-bom</artifactId>
  <packaging>pom</packaging>
  <description>The versions of the l1l2 jars, and of nothing else.</description>

  <properties>
    <maven.install.skip>false</maven.install.skip>
    <maven.deploy.skip>false</maven.deploy.skip>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.l1l2</groupId>
        <artifactId>serialization</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.l1l2</groupId>
        <artifactId>invalidation-bus</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.l1l2</groupId>
        <artifactId>l1l2-engine</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.l1l2</groupId>
        <artifactId>l1l2-jdbc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.l1l2</groupId>
        <artifactId>l1l2-write-behind</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.l1l2</groupId>
        <artifactId>l1l2-openfeature</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.l1l2</groupId>
        <artifactId>l1l2-operations</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.l1l2</groupId>
        <artifactId>l1l2-cli</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.l1l2</groupId>
        <artifactId>l1l2-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- Ships this pom without its parent, whose third-party versions an import would bring. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <version>1.8.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}</outputDirectory>
              <updatePomFile>true</updatePomFile>
              <pomElements>
                <description>keep</description>
                <dependencyManagement>interpolate</dependencyManagement>
                <dependencies>remove</dependencies>
                <profiles>remove</profiles>
              </pomElements>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
