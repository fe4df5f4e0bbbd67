<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.l1l2</groupId>
    <artifactId>l1l2</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>project-checks</artifactId>
  <description>Checks the direction of dependencies, and the manual's samples and links.</description>

  <properties>
    <commonmark.version>0.33.0</commonmark.version>
    <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.l1l2</groupId>
      <artifactId>l1l2-jdbc</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.l1l2</groupId>
      <artifactId>l1l2-write-behind</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.l1l2</groupId>
      <artifactId>l1l2-openfeature</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.l1l2</groupId>
      <artifactId>l1l2-operations</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.l1l2</groupId>
      <artifactId>l1l2-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.l1l2</groupId>
      <artifactId>l1l2-spring-boot-starter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.l1l2</groupId>
      <artifactId>testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>3.3.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.commonmark</groupId>
      <artifactId>commonmark</artifactId>
      <version>${commonmark.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.commonmark</groupId>
      <artifactId>commonmark-ext-gfm-tables</artifactId>
      <version>${commonmark.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.commonmark</groupId>
      <artifactId>commonmark-ext-heading-anchor</artifactId>
      <version>${commonmark.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
