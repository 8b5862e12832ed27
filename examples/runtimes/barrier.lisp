;; A collection protects the pages of old symbols, so that the next store to one faults.
(defun store-after-a-collection ()
  (sb-ext:gc :full t)
  (write-line "READY")
  (finish-output)
  (setf (symbol-plist 'car) (list :stored t))
  (print (get 'car :stored)))

(store-after-a-collection)
