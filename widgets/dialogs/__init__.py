"""Modal screens: data in and a result out, which is None if the person backs out. All text is shown literally."""
