from cslt.app.cli import main

main()
