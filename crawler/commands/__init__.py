"""The sources as subcommands of `crawl`. Each imports its work when it runs, to keep --help quick."""
