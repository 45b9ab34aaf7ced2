"""From a submission to a result: restore the notebook, run it confined, and judge each answer."""
