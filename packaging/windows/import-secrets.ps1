# On a throwaway runner, turn the signing secrets into the setting that package.py reads.
# Usage: packaging/windows/import-secrets.ps1 >>$env:GITHUB_ENV
$ErrorActionPreference = 'Stop'
if (-not $env:WINDOWS_CERTIFICATE) { return }

$certificate = [Security.Cryptography.X509Certificates.X509Certificate2]::new(
    [Convert]::FromBase64String($env:WINDOWS_CERTIFICATE),
    [string] $env:WINDOWS_CERTIFICATE_PASSWORD,
    [Security.Cryptography.X509Certificates.X509KeyStorageFlags] 'UserKeySet, PersistKeySet')
if (-not $certificate.HasPrivateKey) { throw 'WINDOWS_CERTIFICATE holds no private key.' }

$store = [Security.Cryptography.X509Certificates.X509Store]::new('My', 'CurrentUser', 'ReadWrite')
$store.Add($certificate)
$store.Close()
"WINDOWS_SIGNING_THUMBPRINT=$($certificate.Thumbprint)"
