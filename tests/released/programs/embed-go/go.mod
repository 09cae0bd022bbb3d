module embed-go

go 1.19

require stowage v0.0.0

// Outside the checkout, name the installed copy: <prefix>/share/stowage/go
replace stowage => ../../../../frontends/go
