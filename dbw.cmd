@echo off
rem Runs dbw, and builds it on first use. JAVA_HOME chooses the Java; DBW_JAVA_OPTS adds JVM options.
setlocal
set "DBW_ROOT=%~dp0"
set "DBW_JAR=%DBW_ROOT%dbw-cli\target\dbw.jar"
if exist "%DBW_ROOT%lib\dbw.jar" set "DBW_JAR=%DBW_ROOT%lib\dbw.jar"
set "DBW_BUILD_LOG=%DBW_ROOT%dbw-cli\target\building.log"
set "DBW_JAVA=java"
if defined JAVA_HOME set "DBW_JAVA=%JAVA_HOME:"=%\bin\java.exe"

rem The log outlives only a build that failed or was cut short.
if exist "%DBW_JAR%" if not exist "%DBW_BUILD_LOG%" goto run

rem No Java before 17 knows this option.
"%DBW_JAVA%" --enable-native-access=ALL-UNNAMED -version >nul 2>&1
if errorlevel 1 goto noJava
where mvn >nul 2>&1
if errorlevel 1 goto noMaven
>&2 echo dbw: building, on this first start only...
mkdir "%DBW_ROOT%dbw-cli\target" 2>nul
call mvn -B -q -f "%DBW_ROOT%pom.xml" -Pquick -pl dbw-cli -am -Dmaven.test.skip=true package <nul >"%DBW_BUILD_LOG%" 2>&1
if errorlevel 1 goto buildFailed
del "%DBW_BUILD_LOG%"

:run
set "DBW_CLASSPATH=%DBW_JAR%"
if "%~1"=="demo" set "DBW_CLASSPATH=%DBW_JAR%;%DBW_ROOT%dbw-postgres\target\embedded\*"
"%DBW_JAVA%" -Xms48m -Xmn32m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xlog:disable %DBW_JAVA_OPTS% --enable-native-access=ALL-UNNAMED -cp "%DBW_CLASSPATH%" com.dbw.app.Dbw %*
if %errorlevel%==9009 goto noJava
exit /b %errorlevel%

:noJava
>&2 echo dbw: found no Java 17 or newer. Install a JDK, and put it on the PATH or in JAVA_HOME.
exit /b 1

:noMaven
>&2 echo dbw: the first start builds dbw, which needs Maven. Install it, and put mvn on the PATH.
exit /b 1

:buildFailed
>&2 type "%DBW_BUILD_LOG%"
>&2 echo dbw: the build failed, for the reason above. It needs a JDK, 17 or newer, and the network.
exit /b 1
