; Inno Setup 6 recipe. It has not been run. The cases are in %LOCALAPPDATA%\LeukoStation, which it never touches.
[Setup]
AppId=org.leukostation.station
AppName=LeukoStation
AppVersion={#Version}
DefaultDirName={autopf}\LeukoStation
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
LicenseFile=..\..\LICENSE
OutputDir=..\..\dist
OutputBaseFilename=LeukoStation-{#Version}-setup
UninstallDisplayIcon={app}\leukostation-window.exe

[InstallDelete]
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "..\..\dist\leukostation\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\LeukoStation"; Filename: "{app}\leukostation-window.exe"

[Run]
Filename: "{app}\leukostation-window.exe"; Description: "Open LeukoStation"; Flags: postinstall nowait skipifsilent
