; package.py compiles this, and defines Bundle, Icon, Version, FileVersion and perhaps Signed.
; Nothing here names a .memory folder or the per-user folder, so uninstalling leaves both alone.

[Setup]
; Upgrades find the older version by this id. Never change it.
AppId={{916855EA-0F9C-4A68-B4E4-F1382BE1610C}
AppName=memviz
AppVersion={#Version}
VersionInfoVersion={#FileVersion}
UninstallDisplayName=memviz
UninstallDisplayIcon={app}\memvizw.exe
SetupIconFile={#Icon}
WizardStyle=modern
SolidCompression=yes

ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
; Qt needs Windows 10, version 1809.
MinVersion=10.0.17763

; For this user alone, with no administrator, unless /ALLUSERS is given.
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=commandline
DefaultDirName={autopf}\memviz
DisableDirPage=yes
DisableProgramGroupPage=yes
ChangesEnvironment=yes

; An agent's server has no window to close, so it has to be ended. The store survives that.
CloseApplications=force
RestartApplications=no

#ifdef Signed
  #define SignFlag "sign"
SignTool=signtool
#else
  #define SignFlag ""
#endif

[Tasks]
Name: path; Description: "Add the memviz command to the PATH"

[InstallDelete]
; The programs go first and come back last, so no agent can start one on half of its libraries.
Type: files; Name: "{app}\memviz.exe"
Type: files; Name: "{app}\memvizw.exe"
; A module left over from the older version could still be imported.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Bundle}\*"; Excludes: "\*.exe"; DestDir: "{app}"; Flags: ignoreversion recursesubdirs
Source: "{#Bundle}\*.exe"; DestDir: "{app}"; Flags: ignoreversion {#SignFlag}

[Icons]
Name: "{autoprograms}\memviz"; Filename: "{app}\memvizw.exe"; WorkingDir: "%USERPROFILE%"

[Run]
Filename: "{app}\memvizw.exe"; Parameters: "demo"; WorkingDir: "{%USERPROFILE}"; \
  Description: "Open the demo"; Flags: postinstall nowait skipifsilent

[Code]
function EnvironmentKey: String;
begin
  if IsAdminInstallMode then
    Result := 'SYSTEM\CurrentControlSet\Control\Session Manager\Environment'
  else
    Result := 'Environment';
end;

// Adds or removes our folder, and keeps the rest of the PATH exactly as it was.
procedure SetOnPath(Wanted: Boolean);
var
  Folder, Path: String;
  Start: Integer;
begin
  Folder := ExpandConstant('{app}');
  Path := '';
  if RegValueExists(HKA, EnvironmentKey, 'Path') then
    if not RegQueryStringValue(HKA, EnvironmentKey, 'Path', Path) then
      RaiseException('The PATH could not be read, so it was left as it is.');

  Start := Pos(AnsiLowercase(';' + Folder + ';'), AnsiLowercase(';' + Path + ';'));
  if Wanted = (Start > 0) then
    Exit;

  if Wanted then
  begin
    if Path <> '' then
      Path := Path + ';';
    Path := Path + Folder;
  end
  else if Start = 1 then
    Delete(Path, 1, Length(Folder) + 1)
  else
    Delete(Path, Start - 1, Length(Folder) + 1);

  if not RegWriteExpandStringValue(HKA, EnvironmentKey, 'Path', Path) then
    RaiseException('The PATH could not be changed.');
end;

// Windows lets nobody write to a program while it runs.
function IsRunning(Name: String): Boolean;
var
  FileName: String;
  Stream: TFileStream;
begin
  Result := False;
  FileName := ExpandConstant('{app}\') + Name;
  if FileExists(FileName) then
  begin
    try
      Stream := TFileStream.Create(FileName, fmOpenReadWrite or fmShareDenyNone);
      Stream.Free;
    except
      Result := True;
    end;
  end;
end;

// Setup ends whatever uses its files, but the window may hold text that is not saved yet.
function PrepareToInstall(var NeedsRestart: Boolean): String;
begin
  Result := '';
  if IsRunning('memvizw.exe') then
    Result := 'Close the memviz window, then run Setup again.';
end;

procedure CurStepChanged(CurStep: TSetupStep);
begin
  if CurStep = ssPostInstall then
    SetOnPath(WizardIsTaskSelected('path'));
end;

// Unlike Setup, the uninstaller closes no programs, and would leave their files behind.
function InitializeUninstall: Boolean;
begin
  Result := True;
  while Result and (IsRunning('memviz.exe') or IsRunning('memvizw.exe')) do
    Result := SuppressibleMsgBox(
      'memviz is running. Close its window and the agents that use it, then retry.',
      mbError, MB_RETRYCANCEL, IDCANCEL) = IDRETRY;
end;

procedure CurUninstallStepChanged(CurUninstallStep: TUninstallStep);
begin
  if CurUninstallStep = usUninstall then
    SetOnPath(False);
end;
