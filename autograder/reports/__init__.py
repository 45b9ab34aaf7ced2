"""What people read: feedback pages, previews, the class report and the explanation of one mark."""
