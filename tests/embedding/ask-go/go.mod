module ask

go 1.19

require stowage v0.0.0

replace stowage => ../../../frontends/go
