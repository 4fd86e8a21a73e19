# Install memviz, smoke-test it, upgrade it under a running server, and uninstall it.
# This changes the user's programs and PATH, so it is for a throwaway machine.
# Usage: pwsh packaging/windows/check-install.ps1 INSTALLER
#Requires -Version 7.4
param([Parameter(Mandatory)] [string] $Installer)

$ErrorActionPreference = 'Stop'
$PSNativeCommandUseErrorActionPreference = $true

$app = "$env:LOCALAPPDATA\Programs\memviz"
$memviz = "$app\memviz.exe"
$uninstaller = "$app\unins000.exe"
$shortcut = "$env:APPDATA\Microsoft\Windows\Start Menu\Programs\memviz.lnk"
$userFolder = "$env:LOCALAPPDATA\memviz"
$project = (New-Item -ItemType Directory "$env:TEMP\$(New-Guid)").FullName

function Assert([bool] $Holds, [string] $Expected) {
    if (-not $Holds) { throw "Expected $Expected." }
    Write-Host "ok     $Expected"
}

function Invoke-Silently([string] $Program) {
    (Start-Process $Program '/VERYSILENT /SUPPRESSMSGBOXES /NORESTART' -Wait -PassThru).ExitCode
}

function Get-UserPath {
    (Get-Item HKCU:\Environment).GetValue('Path', '', 'DoNotExpandEnvironmentNames')
}

function Get-Hashes {
    (Get-ChildItem "$project\.memory", $userFolder -Recurse -File -Force | Get-FileHash).Hash -join ' '
}

# As an agent starts it: with no window, and on pipes.
function Start-Server {
    $start = [Diagnostics.ProcessStartInfo]::new($memviz, 'mcp')
    $start.WorkingDirectory = $project
    $start.CreateNoWindow = $start.RedirectStandardInput = $start.RedirectStandardOutput = $true
    $server = [Diagnostics.Process]::Start($start)
    $server.StandardInput.WriteLine('{"jsonrpc": "2.0", "id": 1, "method": "ping"}')
    $reply = $server.StandardOutput.ReadLineAsync()
    Assert ($reply.Wait(60000) -and $reply.Result) 'the server to answer'
    $server
}

Assert (-not (Test-Path $app) -and -not (Test-Path $userFolder)) 'a machine without memviz'
$pathBefore = Get-UserPath

Assert ((Invoke-Silently $Installer) -eq 0) 'the installation to succeed'
Assert (Test-Path $shortcut) 'an entry in the Start menu'
python "$PSScriptRoot\..\smoke.py" --keyring $memviz
$window = Start-Process "$app\memvizw.exe" "demo --screenshot `"$project\demo.png`"" -Wait -PassThru
Assert ($window.ExitCode -eq 0 -and (Test-Path "$project\demo.png")) 'the windowed launcher to draw'
& $memviz -C $project add --topic gotchas --title Kept 'This outlives the program.'

$stale = New-Item "$app\_internal\stale.pyd"
$server = Start-Server
Assert ((Invoke-Silently $Installer) -eq 0) 'the upgrade to succeed'
Assert $server.HasExited 'the upgrade to end the server'
Assert (-not (Test-Path $stale.FullName)) 'no files of the older version'
Assert (@((Get-UserPath) -split ';' -eq $app).Count -eq 1) 'one entry on the PATH'

$server = Start-Server
$null = Invoke-Silently $uninstaller
Assert (Test-Path $shortcut) 'no uninstalling under a running server'
$server.StandardInput.Close()
Assert $server.WaitForExit(60000) 'the server to end with its input'

$hashes = Get-Hashes
Assert ((Invoke-Silently $uninstaller) -eq 0) 'the uninstallation to succeed'
Assert (-not (Test-Path $memviz) -and -not (Test-Path "$app\_internal")) 'the program to be gone'
Assert (-not (Test-Path $shortcut)) 'no entry in the Start menu'
Assert ((Get-UserPath) -ceq $pathBefore) 'the PATH as it was'
Assert ((Get-Hashes) -eq $hashes) 'the memory and the per-user folder as they were'
