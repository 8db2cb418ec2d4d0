import sys

from newsloom_services.cli.main import main

sys.exit(main())
