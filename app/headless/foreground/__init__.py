"""Commands that take over the process. A module is named for their feature, and has `main(request, opening, argv)`."""
